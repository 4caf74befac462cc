package rig

import "syscall"

// dieWithParent leaves no server behind when a test times out or panics.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
