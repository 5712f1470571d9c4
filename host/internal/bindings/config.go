package bindings

type configHost struct{ *Scope }

func (configHost) policy() policy { return policy{grant: "config", blocks: true} }
