package api

func (a *api) configRoutes() {}
