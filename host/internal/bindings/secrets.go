package bindings

type secretsHost struct{ *Scope }

func (secretsHost) policy() policy { return policy{grant: "secrets", blocks: true} }
