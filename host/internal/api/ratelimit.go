package api

func (a *api) ratelimitRoutes() {}
