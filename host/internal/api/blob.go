package api

func (a *api) blobRoutes() {}
