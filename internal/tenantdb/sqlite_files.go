package tenantdb

import (
	"errors"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// fileSystem is the operating system's files, as one connection sees them. Through it the connection gives its
// core up for the disk, and sees each page before it is written to the log.
type fileSystem struct {
	vfs.VFSFilename
	s *sqlite
}

// osFile is what the library's own files can do.
type osFile interface {
	vfs.FileLockState
	vfs.FileHasMoved
	vfs.FileSizeHint
	vfs.FilePersistWAL
	vfs.FilePowersafeOverwrite
	vfs.FileSharedMemory
}

// file is the database, its log or its journal.
type file struct {
	osFile
	s     *sqlite
	isLog bool
}

func (fs fileSystem) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	opened, granted, err := fs.VFSFilename.OpenFilename(name, flags)
	if err != nil {
		return nil, granted, err
	}
	inner, ok := opened.(osFile)
	if !ok {
		return nil, granted, errors.Join(errors.New("this version of go-sqlite3 has files of an unknown kind"), opened.Close())
	}
	return &file{osFile: inner, s: fs.s, isLog: flags&vfs.OPEN_WAL != 0}, granted, nil
}

// ReadAt keeps its core, as WriteAt does, since the system's cache answers most calls sooner than a core changes hands.
func (f *file) ReadAt(data []byte, offset int64) (int, error) {
	f.s.pacer.pause()
	n, err := f.osFile.ReadAt(data, offset)
	f.s.growth.sawRead(data[:n])
	return n, err
}

func (f *file) WriteAt(data []byte, offset int64) (int, error) {
	f.s.pacer.pause()
	if !f.isLog {
		return f.osFile.WriteAt(data, offset)
	}
	if err := f.s.beforeLogWrite(data, offset); err != nil {
		f.s.refused = err
		return 0, sqlite3.FULL
	}
	return f.osFile.WriteAt(data, offset)
}

func (f *file) Sync(flags vfs.SyncFlag) (err error) {
	f.s.pacer.offCore(func() { err = f.osFile.Sync(flags) })
	return err
}

func (f *file) Truncate(size int64) (err error) {
	f.s.pacer.offCore(func() { err = f.osFile.Truncate(size) })
	return err
}

// DeviceCharacteristics leaves out batches of atomic writes, which file does not pass on.
func (f *file) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return f.osFile.DeviceCharacteristics() &^ vfs.IOCAP_BATCH_ATOMIC
}

// CheckpointStart implements [vfs.FileCheckpoint].
func (f *file) CheckpointStart() { f.s.growth.checkpointing = true }

// CheckpointDone implements [vfs.FileCheckpoint].
func (f *file) CheckpointDone() { f.s.growth.checkpointing = false }
