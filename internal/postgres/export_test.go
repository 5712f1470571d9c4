package postgres

// The queries of a poll, for the test of their cost.
const SelectDue, SelectScanned = selectDue, selectScanned
