package api

func (a *api) sqlRoutes() {}
