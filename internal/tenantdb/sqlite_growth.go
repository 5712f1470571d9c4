package tenantdb

import (
	"bytes"
	"encoding/binary"
)

// These are from SQLite's file format.
const (
	// magic begins the first page, and can begin no other.
	magic                           = "SQLite format 3\x00"
	pageCountOffset, freeListOffset = 28, 36
	// A frame of the log is a header and a page. The header begins with the page's number, and then has a word
	// that is zero unless the frame commits a transaction.
	frameHeaderBytes = 24
)

// pagesPerStep is how far a transaction may extend the database before it has to ask for that room.
const pagesPerStep = 256

// growth works out how many bytes a transaction adds to the database, from the pages that it reads and writes.
//
// The first page has the number of pages and of free ones. A connection reads it again whenever another has
// written, and writes it ahead of the frame that commits. So a transaction can be refused by its exact growth.
// To ask SQLite instead would need a transaction around each lone statement, and so a copy in memory of every
// page that the statement changes.
type growth struct {
	// pages and free are from the first page as the connection last saw it.
	pages, free int64
	// asked counts the pages that the transaction has asked for so far.
	asked int64
	// checkpointing is set while the pages that are read may be older than the connection's own.
	checkpointing bool
}

func parseFirstPage(data []byte) (pages, free int64, ok bool) {
	if len(data) != pageBytes || !bytes.HasPrefix(data, []byte(magic)) {
		return 0, 0, false
	}
	return int64(binary.BigEndian.Uint32(data[pageCountOffset:])), int64(binary.BigEndian.Uint32(data[freeListOffset:])), true
}

func commitsTransaction(data []byte) bool {
	return len(data) == frameHeaderBytes && binary.BigEndian.Uint32(data[4:]) != 0
}

func (g *growth) sawRead(data []byte) {
	pages, free, ok := parseFirstPage(data)
	if ok && !g.checkpointing {
		g.pages, g.free = pages, free
	}
}

// ofLogWrite returns the bytes to ask for before data is written to the log.
func (g *growth) ofLogWrite(data []byte) int64 {
	if len(data) == frameHeaderBytes {
		// A large transaction writes pages long before it commits.
		more := int64(binary.BigEndian.Uint32(data)) - g.pages - g.asked
		if more < pagesPerStep {
			return 0
		}
		g.asked += more
		return more * pageBytes
	}
	pages, free, ok := parseFirstPage(data)
	if !ok {
		return 0
	}
	more := (pages - free) - (g.pages - g.free) - g.asked
	g.pages, g.free, g.asked = pages, free, 0
	return max(more, 0) * pageBytes
}
