package bindings

type blobHost struct{ *Scope }

func (blobHost) policy() policy { return policy{grant: "blob", blocks: true} }
