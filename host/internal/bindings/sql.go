package bindings

type sqlHost struct{ *Scope }

func (sqlHost) policy() policy { return policy{grant: "sql", blocks: true} }
