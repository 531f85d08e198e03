// Package cases reads the rules on which the provers are tested, each with the verdicts that it may get.
package cases

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A Case is a rule file, and the verdicts that it may get.
type Case struct {
	Name, Text string
	Want       []string
}

var (
	wantComment = regexp.MustCompile(`# want: (.*)`)
	firstWords  = regexp.MustCompile(`\w[\w ]*`)
)

// Read returns the cases under the root of the repository. A `.trans` file is one case, with a `# want:` comment.
// In a `.cases` file each paragraph after the first is one, and starts with its verdicts in a comment.
func Read(t testing.TB, root string) []Case {
	t.Helper()
	var all []Case
	files, _ := filepath.Glob(filepath.Join(root, "testdata/prove/*.trans"))
	overBlocks, _ := filepath.Glob(filepath.Join(root, "testdata/rules/*.trans"))
	lists, _ := filepath.Glob(filepath.Join(root, "prove/testdata/*.cases"))
	for _, path := range slices.Concat(files, overBlocks, lists) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name, text := filepath.Base(path), string(data)
		if want := wantComment.FindStringSubmatch(text); want != nil {
			all = append(all, Case{name, text, strings.Split(want[1], " or ")})
			continue
		}
		line := 1
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			if line > 1 {
				want := strings.Split(firstWords.FindString(paragraph), " or ")
				all = append(all, Case{fmt.Sprint(name, ":", line), paragraph, want})
			}
			line += strings.Count(paragraph, "\n") + 2
		}
	}
	if len(all) < 100 {
		t.Fatalf("found only %d rules", len(all))
	}
	return all
}
