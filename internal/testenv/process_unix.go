//go:build unix

package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody is the user and group that PostgreSQL runs as under root, which it refuses to be.
const nobody = 65534

// detach gives cmd a process group of its own, so that a signal to the tests' group leaves it to
// clean up.
func detach(cmd *exec.Cmd, unprivileged bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if unprivileged && os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
}

// handOver gives a folder to the user that unprivileged servers run as.
func handOver(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(dir, nobody, nobody)
}
