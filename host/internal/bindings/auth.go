package bindings

type authHost struct{ *Scope }

func (authHost) policy() policy { return policy{grant: "auth", blocks: true} }
