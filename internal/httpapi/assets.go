package httpapi

import "net/http"

// routeAssets serves the web components and the console.
func (a *API) routeAssets(*http.ServeMux) {}
