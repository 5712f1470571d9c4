package tenantdb

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/kilnhost/kiln/primitives/fault"
)

// SQLite appends each write to its write-ahead log, and can begin the log again only when no reader needs an older
// state of the database. So a reader that stays open lets the log grow without end. This file bounds it.

const (
	// readerGrace is how long a writer that finds the log full lets readers finish, before it ends them.
	readerGrace = time.Second
	// writerPatience is how long it waits for readers that it cannot end, such as an export.
	writerPatience = 10 * time.Second
	logPollEvery   = 10 * time.Millisecond
)

// logLimit is the size of the log past which no transaction begins to write.
func (s *sqlite) logLimit() int64 { return max(int64(s.bounds.FileBytes)/4, 8<<20) }

// logKept is the size that a log which has grown is cut back to.
func (s *sqlite) logKept() int64 { return min(s.logLimit()/2, 16<<20) }

func (s *sqlite) logFileBytes() int64 {
	info, err := os.Stat(s.path + "-wal")
	if err != nil {
		return 0
	}
	return info.Size()
}

func (s *sqlite) logIsFull() error {
	return fault.New(fault.Unavailable, "the database's log has reached its limit of %d bytes, and a long read, such as an export "+
		"or a backup, keeps it from being emptied; write again when that has ended", s.logLimit())
}

// prepareToWrite comes before the connection takes the write lock. It waits until the log has room.
func (s *sqlite) prepareToWrite() error {
	s.writing.Store(true)
	if s.conn.TxnState("main") != sqlite3.TXN_NONE {
		return nil
	}
	began := time.Now()
	for s.logFileBytes() > s.logLimit() {
		committed, err := s.emptyLog()
		switch {
		case err == nil:
			return nil
		case !errors.Is(err, sqlite3.BUSY):
			return err
		case committed >= 0 && committed <= s.logLimit():
			// The rest of the file belongs to a transaction that is still writing.
			return nil
		case time.Since(began) > writerPatience:
			return s.logIsFull()
		case time.Since(began) > readerGrace && s.borrower.EndReaders != nil:
			s.borrower.EndReaders(readerGrace, fault.New(fault.Limit, "the transaction or result stayed open while more than %d bytes "+
				"were written to the database, and was ended; read in pages, or write in the transaction that reads", s.logLimit()))
		}
		if !s.pacer.sleep(logPollEvery) {
			return sqlite3.INTERRUPT
		}
	}
	return nil
}

// emptyLog copies the log into the database and truncates it, without waiting for anyone. If it fails with BUSY, it
// returns the bytes that are committed to the log, or a negative number if they are unknown.
func (s *sqlite) emptyLog() (committed int64, err error) {
	s.impatient = true
	frames, _, err := s.conn.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
	s.impatient = false
	return int64(frames) * (frameHeaderBytes + pageBytes), err
}

// trimLog gives back the disk that a large transaction took, whether or not that committed.
func (s *sqlite) trimLog() error {
	if s.logFileBytes() <= 2*s.logKept() {
		return nil
	}
	_, err := s.emptyLog()
	if errors.Is(err, sqlite3.BUSY) {
		return nil
	}
	return err
}

// beforeLogWrite may refuse a write to the log, which rolls the transaction back.
func (s *sqlite) beforeLogWrite(data []byte, offset int64) (err error) {
	// Several writers can find room at once. One transaction logs each page of the database at most once.
	largestTransaction := int64(s.bounds.FileBytes/pageBytes+1) * (frameHeaderBytes + pageBytes)
	if offset-s.logLimit() > largestTransaction {
		return s.logIsFull()
	}
	bytes := s.growth.ofLogWrite(data)
	if bytes > 0 && s.borrower.Grow != nil && s.pacer.running() {
		err = s.pacer.ask(func(ctx context.Context) error { return s.borrower.Grow(ctx, bytes) })
	}
	if err == nil && commitsTransaction(data) {
		s.pacer.beginCommit()
	}
	return err
}
