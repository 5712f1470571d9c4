package raw

// InGuest reports whether this program was built to run in Kiln.
const InGuest = true
