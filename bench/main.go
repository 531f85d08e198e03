// Bench times transcheck beside its peers on the same generated work. From the repository's root:
//
//	go run ./bench [shapes compilers start coccinelle floor growth llvm isl]
//
// The peers are Debian's coccinelle, clang-22, llvm-22 and libisl-dev; a measure whose peer is missing says so.
// The lifelike programs come from shapes.py, which needs Python 3.
// A time is that of the whole process by the wall clock: the best of several runs, or one if it is long.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"transcheck/internal/randprog"
)

const (
	rules = "trans/testdata/speed.trans"
	seed  = 1
)

type bench struct{ dir, binary string }

// A failure ends one measure.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func main() {
	dir, err := os.MkdirTemp("", "transcheck-bench")
	if err != nil {
		log.Fatal(err)
	}
	b, ok := &bench{dir: dir}, true
	for _, m := range []struct {
		name string
		run  func()
	}{
		{"shapes", b.shapes}, {"compilers", b.compilers}, {"start", b.start}, {"coccinelle", b.coccinelle},
		{"floor", b.floor}, {"growth", b.growth}, {"llvm", b.llvm}, {"isl", b.isl},
	} {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], m.name) {
			ok = b.try(m.name, m.run) && ok
		}
	}
	if err := os.RemoveAll(dir); err != nil || !ok {
		os.Exit(1)
	}
}

func (b *bench) try(name string, measure func()) (ok bool) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Printf("%s: not measured: %v\n", name, r.(failure).error)
		}
	}()
	if b.binary == "" {
		b.binary = b.build("./cmd/transcheck")
	}
	measure()
	return true
}

func (b *bench) build(pkg string) string {
	path := filepath.Join(b.dir, filepath.Base(pkg))
	timed(1, "go", "build", "-o", path, pkg)
	return path
}

func (b *bench) file(name, text string) string {
	path := filepath.Join(b.dir, name)
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// flat returns a generated program without its indentation, as the floor reads it.
func flat(text string) string { return regexp.MustCompile(`(?m)^ +`).ReplaceAllString(text, "") }

// timed returns the best time of a command, and what it printed.
func timed(runs int, words ...string) (best time.Duration, out string) {
	for i := 0; i < runs && best < 3*time.Second; i++ {
		start := time.Now()
		printed, err := exec.Command(words[0], words[1:]...).Output()
		if took := time.Since(start); i == 0 || took < best {
			best = took
		}
		out = strings.TrimSpace(string(printed))
		if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.ExitCode() == 1 && isOurs(words[0]) {
			continue // nothing matched
		}
		if err != nil {
			check(fmt.Errorf("%s: %w", strings.Join(words, " "), err))
		}
	}
	return best, out
}

func isOurs(program string) bool { return filepath.Base(program) == "transcheck" }

func (b *bench) count(runs int, rule, path string) (time.Duration, string) {
	return timed(runs, b.binary, "match", rules, path, "--rule", rule, "--count")
}

func agree(ours, theirs string) {
	if ours != theirs {
		check(fmt.Errorf("we count %s, and the peer %s", ours, theirs))
	}
}

func report(what string, a, b time.Duration) {
	fmt.Printf("%s: %.4f s / %.4f s = %.2f\n", what, a.Seconds(), b.Seconds(), a.Seconds()/b.Seconds())
}

func (b *bench) start() {
	ours, _ := timed(30, b.binary, "apply", "interchange", b.file("p.ir", randprog.Nests(60, seed)))
	bare, _ := timed(30, "true")
	report("ten nests interchanged and verified, over a bare process", ours, bare)
}

func (b *bench) floor() {
	floor := b.build("./bench/floor")
	for _, shape := range []randprog.Shape{{Name: "local", Text: randprog.Local}, {Name: "far", Text: randprog.Far}} {
		path := b.file("p.ir", flat(shape.Text(1_000_000, seed)))
		theirs, want := timed(3, floor, path)
		ours, got := b.count(3, "dead", path)
		agree(got, want)
		report("dead assignments in 1,000,000 `"+shape.Name+"` statements, over the hand-written floor", ours, theirs)
	}
}

func (b *bench) growth() {
	for _, work := range []struct {
		shape func(int, uint64) string
		size  int
		words string
	}{
		{randprog.Local, 100_000, "match " + rules + " --count --rule dead"},
		{randprog.Local, 100_000, "match " + rules + " --count --rule constant"},
		{randprog.Local, 100_000, "match " + rules + " --count --rule copy"},
		{randprog.Chain, 20_000, "apply " + rules + " --rule dead --repeat"},
		{randprog.Local, 20_000, "apply " + rules},
		{randprog.Nests, 20_000, "apply interchange"},
	} {
		var took [2]time.Duration
		for i, size := range []int{work.size, 10 * work.size} {
			took[i], _ = timed(3, slices.Concat([]string{b.binary}, strings.Fields(work.words), []string{b.file("p.ir", work.shape(size, seed))})...)
		}
		report(fmt.Sprintf("`%s` on %d statements, over a tenth of them", work.words, 10*work.size), took[1], took[0])
	}
}
