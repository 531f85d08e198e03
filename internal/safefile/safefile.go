// Package safefile writes files whole or not at all:
//
//	err := safefile.Write("prog.ir", text)
//
// A file keeps its mode, and a symbolic link stays one. Other hard links to the file keep the old text.
package safefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

var writing sync.RWMutex

// Close waits for the writes under way and blocks all later ones, so that the process can exit and leave no
// temporary file behind.
func Close() { writing.Lock() }

// Write replaces the file at path, or makes it. What is not a regular file, such as a pipe, is simply written to.
func Write(path string, data []byte) error { return WriteBack(path, data, nil) }

// ErrChanged is the cause when [WriteBack] leaves a file as it is.
var ErrChanged = errors.New("the file has changed since it was read, so it is left as it is; run the command again")

// WriteBack is Write for a new version of what was read from path. Just before it replaces the file, it asks isAsRead
// about the bytes that the file has then, or nil if there is none, so that an edit made meanwhile is not lost.
func WriteBack(path string, data []byte, isAsRead func(now []byte) bool) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	writing.RLock()
	defer writing.RUnlock()
	target, err := follow(path)
	if err == nil {
		err = mayReplace(target)
	}
	if err == nil {
		err = replace(target, data, isAsRead)
	}
	if err != nil { // name the user's file, not the temporary one
		return &fs.PathError{Op: "write", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	return nil
}

// replace writes a temporary file beside the target, and renames it.
func replace(target string, data []byte, isAsRead func(now []byte) bool) error {
	temporary := filepath.Join(filepath.Dir(target), ".transcheck-"+rand.Text())
	defer func() { _ = os.Remove(temporary) }()
	if err := create(temporary, data, target); err != nil {
		return err
	}
	if isAsRead != nil {
		now, err := os.ReadFile(target)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if !isAsRead(now) {
			return ErrChanged
		}
	}
	return os.Rename(temporary, target)
}

// create makes a new file with the mode of another, if that exists, and waits until its bytes are stored.
func create(path string, data []byte, like string) error {
	mode := fs.FileMode(0o666)
	other, missing := os.Stat(like)
	if missing == nil {
		mode = other.Mode().Perm()
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if missing == nil {
		err = f.Chmod(mode) // which the umask may have narrowed
	}
	if err == nil {
		_, err = f.Write(data)
	}
	return cmp.Or(err, f.Sync(), f.Close())
}

// follow returns the file that path leads to, which need not exist yet.
func follow(path string) (string, error) {
	for {
		target, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return target, err
		}
		link, _ := os.Readlink(path)
		if link == "" {
			return path, nil
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(link) {
			link = dir + link
		}
		path = link
	}
}

// mayReplace refuses a read-only file, which a rename would replace all the same.
func mayReplace(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return f.Close()
}
