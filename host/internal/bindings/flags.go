package bindings

type featureFlagsHost struct{ *Scope }

func (featureFlagsHost) policy() policy { return policy{grant: "flags", blocks: true} }
