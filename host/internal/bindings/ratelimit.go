package bindings

type ratelimitHost struct{ *Scope }

func (ratelimitHost) policy() policy { return policy{grant: "ratelimit", blocks: true} }
