package trans

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEachPredicateIsSummarisedAndInTheManual(t *testing.T) {
	want := []string{"entry", "exit", "stmt", "type", "dep"} // which the parser knows itself
	for _, table := range builtinPredicates {
		for name := range table {
			if name[0] >= 'a' && name != "is" && !slices.Contains(want, name) { // the others are comparisons
				want = append(want, name)
			}
		}
	}
	var got []string
	for _, s := range Summaries() {
		got = append(got, s.Name())
		file, _, _ := strings.Cut(s.Page, "#")
		page, err := os.ReadFile("../" + file)
		if err != nil || !strings.Contains(string(page), "`"+s.Name()) {
			t.Errorf("%s does not describe %s (%v)", file, s.Name(), err)
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("summaries.go (-predicates +summaries):\n%s", diff)
	}
}
