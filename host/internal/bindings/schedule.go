package bindings

type scheduleHost struct{ *Scope }

func (scheduleHost) policy() policy { return policy{grant: "schedule", blocks: true} }
