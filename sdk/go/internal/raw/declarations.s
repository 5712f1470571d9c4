// An assembly file, even an empty one, lets this package declare functions without bodies. That is how
// the imports compile natively too, where nothing calls them.
