//go:build unix

package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestKeepsModeAndLink(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("real", []byte("old"), 0o600))
	must(t, os.Chmod("real", 0o764))
	must(t, os.Symlink("real", "link"))
	must(t, Write("link", []byte("new")))

	wantText(t, "real", "new")
	if info, _ := os.Stat("real"); info.Mode() != 0o764 {
		t.Errorf("the mode became %v", info.Mode())
	}
	if _, err := os.Readlink("link"); err != nil {
		t.Errorf("the link was replaced: %v", err)
	}
	if left, _ := filepath.Glob("*"); len(left) != 2 {
		t.Errorf("the directory holds %v", left)
	}
}

func TestMakesTheTargetOfADanglingLink(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("dir", 0o777))
	must(t, os.Symlink("../real", "dir/link"))
	must(t, Write("dir/link", []byte("new")))
	wantText(t, "real", "new")
}

func TestWritesThroughAPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	written := make(chan error)
	go func() { written <- Write("pipe", []byte("text")) }()
	wantText(t, "pipe", "text")
	must(t, <-written)
}

func TestErrorsNameTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("loop", "loop"))
	if err := Write("loop", nil); err == nil {
		t.Error("wrote through a cycle of links")
	}
	if err := Write("missing/out", nil); err == nil || !strings.HasPrefix(err.Error(), "write missing/out: no such") {
		t.Errorf("got %v", err)
	}
}

func TestACircleOfLinksIsRefusedInPlainWords(t *testing.T) {
	path := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(path, path); err != nil {
		t.Skip(err)
	}
	if err := Write(path, nil); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("got %v", err)
	}
}
