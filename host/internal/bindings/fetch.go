package bindings

type fetchHost struct{ *Scope }
