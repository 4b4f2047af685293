package proc

import (
	"errors"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// family is a job that holds a process and all that it starts. Windows ends it when its handle
// closes, also if the server is killed.
type family struct{ job windows.Handle }

func startFamily(cmd *exec.Cmd, _ string) (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	f := &family{job}
	if err := f.start(cmd); err != nil {
		f.kill()
		return nil, err
	}
	return f, nil
}

func (f *family) start(cmd *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := f.adopt(cmd.Process.Pid); err != nil {
		return errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return nil
}

func (f *family) adopt(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	return errors.Join(windows.AssignProcessToJobObject(f.job, process), windows.CloseHandle(process))
}

// Windows has no gentler way, and both calls fail only on a handle that is not ours.
func (f *family) terminate() { _ = windows.TerminateJobObject(f.job, 1) }

func (f *family) kill() { _ = windows.CloseHandle(f.job) }

// killDetached has nothing to do: no process leaves the job.
func (f *family) killDetached() {}
