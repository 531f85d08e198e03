package grade

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"transcheck/ir"
)

// Limits on what one task of a submission may have us read.
const (
	maxAnswerSize = 256 << 10 // a file and all that it imports
	maxEntries    = 10_000    // that are searched for the file
	maxDepth      = 4         // of the folders that are searched
)

// A folder serves plain files up to a total size, and remembers which.
type folder struct {
	within fs.FS
	only   string // if not empty, the one file that may be opened
	limit  int64
	used   int64
	opened map[string]bool
}

func newFolder(within fs.FS, limit int64) *folder {
	return &folder{within: within, limit: limit, opened: map[string]bool{}}
}

// Open checks that a file is a plain one before it opens it, since opening a pipe would wait for ever.
func (f *folder) Open(name string) (fs.File, error) {
	refuse := func(cause error) (fs.File, error) { return nil, &fs.PathError{Op: "open", Path: name, Err: cause} }
	if f.only != "" && name != f.only {
		return refuse(errors.New("a submission that is a single file has no others"))
	}
	info, err := fs.Stat(f.within, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return refuse(fs.ErrNotExist)
	case err != nil:
		return refuse(errors.New("it lies outside the folder, or cannot be read"))
	case !info.Mode().IsRegular():
		return refuse(errors.New("it is not a plain file"))
	case f.opened[name]:
	case f.used+info.Size() > f.limit:
		return refuse(fmt.Errorf("it is too large: the limit is %d KB, with all that is imported", f.limit>>10))
	default:
		f.opened[name] = true
		f.used += info.Size()
	}
	return f.within.Open(name)
}

// An answer is a file, and the folder in which it may import others.
type answer struct {
	*ir.Source
	folder fs.FS
}

// answer reads a file, which messages will call shown.
func (f *folder) answer(name, shown string) (*answer, error) {
	data, err := fs.ReadFile(f, name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	source, err := ir.NewSource(shown, data)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(source.Text, 0) >= 0 {
		return nil, fmt.Errorf("%s is binary; save it as plain text", shown)
	}
	dir, err := fs.Sub(f, path.Dir(name))
	return &answer{source, dir}, err
}

var errMissing = errors.New("is missing")

// withAnswer finds the task's file in a submission, which is a folder or a single file, and hands it to use.
func (t *Task) withAnswer(submission string, use func(*answer)) error {
	submission = filepath.Clean(submission)
	info, err := os.Lstat(submission)
	switch {
	case err != nil:
		return fmt.Errorf("the submission %w", errMissing)
	case info.Mode()&fs.ModeSymlink != 0:
		return errors.New("the submission is a link, which could lead anywhere")
	}
	dir, only := submission, ""
	if !info.IsDir() {
		dir, only = filepath.Dir(submission), filepath.Base(submission)
	}
	root, err := os.OpenRoot(dir) // which follows no link out of it
	if err != nil {
		return errors.New("the submission's folder cannot be read")
	}
	defer root.Close()
	files, name := newFolder(root.FS(), maxAnswerSize), only
	files.only = only
	if only == "" {
		name, err = t.findIn(root.FS())
	} else if !t.acceptsFile(only) {
		err = fmt.Errorf("%s %w", t.File, errMissing)
	}
	if err != nil {
		return err
	}
	file, err := files.answer(name, path.Base(name))
	if err == nil {
		use(file)
	}
	return err
}

// findIn returns the path of the file that answers t. Students' archives often have a folder or two around their files,
// so it takes the one that lies least deep, and of those the one with exactly the right name.
func (t *Task) findIn(files fs.FS) (string, error) {
	var others []string
	dirs := []string{"."}
	seen := 0
	for depth := 0; len(dirs) > 0 && depth < maxDepth && seen < maxEntries; depth++ {
		var found, deeper []string
		for _, dir := range dirs {
			entries, _ := fs.ReadDir(files, dir) // what cannot be listed is missing
			seen += len(entries)
			for _, e := range entries {
				switch name := e.Name(); {
				case name[0] == '.' || name == "__MACOSX":
				case e.IsDir():
					deeper = append(deeper, path.Join(dir, name))
				case t.isNamedBy(name):
					found = append(found, path.Join(dir, name))
				case len(others) < 100 && !slices.ContainsFunc(t.assignment.Tasks, func(u *Task) bool { return u.isNamedBy(name) }):
					others = append(others, name)
				}
			}
		}
		if exact := slices.DeleteFunc(slices.Clone(found), func(p string) bool { return path.Base(p) != t.File }); len(exact) > 0 {
			found = exact
		}
		if len(found) > 1 {
			return "", fmt.Errorf("both %s and %s could be the answer; hand in one %s", found[0], found[1], t.File)
		} else if len(found) == 1 {
			return found[0], nil
		}
		dirs = deeper
	}
	if near := ir.Suggest(t.File, others); near != "" {
		return "", fmt.Errorf("%s %w; is %s meant to be it?", t.File, errMissing, near)
	}
	return "", fmt.Errorf("%s %w", t.File, errMissing)
}

// acceptsFile reports whether a submission that is a single file answers t: by its name or, if that is no task's, because t
// alone asks for a file of its type.
func (t *Task) acceptsFile(name string) bool {
	hasType := func(u *Task) bool { return strings.EqualFold(path.Ext(u.File), path.Ext(name)) }
	isRival := func(u *Task) bool { return u != t && hasType(u) }
	return t.isNamedBy(name) || hasType(t) && !slices.ContainsFunc(t.assignment.Tasks, isRival)
}

// isNamedBy reports whether a name is that of t's file, in any case, and perhaps after the prefix that a course's site
// has added. Where two tasks' files fit, the longer counts.
func (t *Task) isNamedBy(name string) bool {
	fits := func(u *Task) bool {
		before, ends := strings.CutSuffix(strings.ToLower(name), strings.ToLower(u.File))
		return ends && (before == "" || strings.ContainsAny(before[len(before)-1:], "_-. "))
	}
	return fits(t) && !slices.ContainsFunc(t.assignment.Tasks, func(u *Task) bool { return len(u.File) > len(t.File) && fits(u) })
}
