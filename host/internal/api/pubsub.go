package api

func (a *api) pubsubRoutes() {}
