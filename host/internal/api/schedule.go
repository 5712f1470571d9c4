package api

func (a *api) scheduleRoutes() {}
