package bindings

type extensionHost struct{ *Scope }
