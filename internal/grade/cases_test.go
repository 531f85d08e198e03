package grade

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestCases grades the submissions in each archive of testdata against its assignment.toml. The archive starts with:
//
//	FOLDER LEAST MOST [TEXT]   that submission earns so many points in all, needs no review, and is told the text
//	check                      each task passes its check, with the last seed
//	seeds N…                   all of this holds for each of these seeds
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			must(t, err)
			dir := t.TempDir()
			must(t, txtar.Write(archive, dir))
			runCase(t, dir, string(archive.Comment))
		})
	}
}

func runCase(t *testing.T, dir, script string) {
	seeds := []string{""}
	if _, rest, found := strings.Cut(script, "\nseeds "); found {
		line, _, _ := strings.Cut(rest, "\n")
		seeds = strings.Fields(line)
	}
	for _, seed := range seeds {
		a, err := Load(filepath.Join(dir, "assignment.toml"))
		must(t, err)
		if seed != "" {
			_, err = fmt.Sscan(seed, &a.Seed)
			must(t, err)
		}
		for line := range strings.Lines(script) {
			switch words := strings.Fields(line); {
			case words[0] == "#", words[0] == "seeds":
			case words[0] != "check":
				expectPoints(t, a, filepath.Join(dir, words[0]), words[1:])
			case seed == seeds[len(seeds)-1]:
				for _, task := range a.Tasks {
					expectToPassCheck(t, task, 1)
				}
			}
		}
	}
}

func expectPoints(t *testing.T, a *Assignment, submission string, words []string) {
	var least, most, score float64
	_, err := fmt.Sscan(words[0]+" "+words[1], &least, &most)
	must(t, err)
	told, review := "", false
	for _, task := range a.Tasks {
		m, err := task.Mark(t.Context(), submission)
		must(t, err)
		score += m.Score
		told += m.Summary + "\n" + m.Feedback + "\n"
		review = review || m.Status == Review || m.Status == Invalid
	}
	if score < least || score > most || review || !strings.Contains(told, strings.Join(words[2:], " ")) {
		t.Errorf("%s, with seed %d: got %v, want %s\n%s", filepath.Base(submission), a.Seed, score, words, told)
	}
	t.Log(filepath.Base(submission), score)
}

func expectToPassCheck(t *testing.T, task *Task, leastCaught int) {
	check, err := task.Check(t.Context())
	must(t, err)
	if !check.Passed() || check.Count(Caught) < leastCaught {
		t.Errorf("%s: %+v", task.Name, check)
	}
}
