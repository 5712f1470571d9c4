package driver

// First returns the first of a query's rows, or nil if it had none or failed.
func First[T any](rows []T, err error) (*T, error) {
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return &rows[0], nil
}
