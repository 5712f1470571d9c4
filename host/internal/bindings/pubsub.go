package bindings

type pubsubHost struct{ *Scope }

func (pubsubHost) policy() policy { return policy{grant: "pubsub", blocks: true} }
