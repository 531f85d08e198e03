package campaign_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"transcheck/internal/campaign"
	"transcheck/internal/randprog"
	"transcheck/internal/testenv"
	"transcheck/ir/interp"
	"transcheck/prove/gen"
	"transcheck/prove/refute"
	"transcheck/trans"
)

func run(t *testing.T, name string, options campaign.Options) (*trans.Rules, *campaign.Suite) {
	t.Helper()
	loaded, err := trans.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	rules, _ := refute.Subjects(loaded.File)
	options.Seed, options.Features = 1, gen.All
	suite, err := campaign.Run(t.Context(), rules, options)
	if err != nil {
		t.Fatal(err)
	}
	return loaded, suite
}

func TestTestsAreWhatTheySay(t *testing.T) {
	for name, count := range map[string]int{"cse": 0, "dead_code": 0, "reverse": 3} {
		rules, suite := run(t, name, campaign.Options{Count: count})
		for _, goal := range suite.Goals {
			if goal.Jobs > 0 && goal.Telling == 0 && (goal.Conjunct != "" || name != "dead_code" || goal.Tests == 0) {
				t.Errorf("%s", strings.Join(suite.Coverage(), "\n"))
			}
		}
		for _, test := range suite.Tests {
			prog := randprog.Parse(string(test.Text()))
			result, err := rules.Match(t.Context(), prog, trans.Options{At: test.Line + 1, AsWritten: true})
			if err != nil || (result.Count > 0) != (test.Goal.Conjunct == "") {
				t.Errorf("%v, %v on\n%s", result, err, test.Text())
			}
			got, _ := interp.Compile(prog).Run(t.Context(), test.Input, interp.Options{}).MarshalJSON()
			if want, _ := test.Outcome.MarshalJSON(); string(got) != string(want) || test.Outcome.Status != interp.OK {
				t.Errorf("got %s, want %s, from\n%s", got, want, test.Text())
			}
		}
	}
}

func TestShardsMakeUpTheWhole(t *testing.T) {
	const count = 200
	_, whole := run(t, "copy_prop", campaign.Options{Count: count})
	var texts []string
	jobs := 0
	for shard := range 3 {
		_, part := run(t, "copy_prop", campaign.Options{Count: count, Shard: shard, Shards: 3})
		for _, test := range part.Tests {
			texts = append(texts, test.Name+string(test.Text()))
		}
		jobs += len(part.Tests) + part.Dropped
	}
	for _, test := range whole.Tests {
		if !slices.Contains(texts, test.Name+string(test.Text())) {
			t.Errorf("no shard has %s", test.Name)
		}
	}
	if jobs != count || whole.Dropped == 0 {
		t.Errorf("the shards did %d jobs, and the whole dropped %d tests", jobs, whole.Dropped)
	}
}

func TestJudge(t *testing.T) {
	gcc := testenv.Tool(t, "gcc")
	_, suite := run(t, "copy_prop", campaign.Options{Count: 4, ForC: true})
	judge := func(deadline time.Duration, tests []*campaign.Test, flags ...string) ([]campaign.Failure, error) {
		return campaign.Compiler{Command: append([]string{gcc}, flags...), Deadline: deadline}.Judge(t.Context(), tests)
	}
	if failures, err := judge(time.Minute, suite.Tests, "-O2"); len(failures) > 0 || err != nil {
		t.Errorf("got %v, %v", failures, err)
	}
	// With this header, gcc builds a trivial program and refuses a test.
	header := filepath.Join(t.TempDir(), "wrong.h")
	if err := os.WriteFile(header, []byte("#include <stdio.h>\n#define volatile no such type\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if failures, err := judge(time.Minute, suite.Tests[:1], "-include", header); len(failures) != 1 || err != nil ||
		!strings.HasPrefix(failures[0].What, "does not compile: ") {
		t.Errorf("got %v, %v", failures, err)
	}
	wrong := *suite.Tests[slices.IndexFunc(suite.Tests, func(test *campaign.Test) bool { return len(test.Outcome.Events) > 0 })]
	wrong.Outcome.Events[0].Value.Bits ^= 1
	if failures, err := judge(time.Minute, []*campaign.Test{&wrong}); len(failures) != 1 || err != nil ||
		!strings.HasPrefix(failures[0].What, "goes wrong: ") {
		t.Errorf("got %v, %v", failures, err)
	}
	if _, err := judge(time.Nanosecond, suite.Tests); err == nil || !strings.Contains(err.Error(), "no end after 1ns") {
		t.Errorf("got %v", err)
	}
}
