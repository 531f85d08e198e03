package main

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// loops FILE [FLAG…] checks each line of FILE that ends in `want: VERDICT`, where none means that no loop starts there.
// Each witness must be an input on which the program runs without a fault.
func loops(ts *testscript.TestScript, _ bool, args []string) {
	if runCommand(ts, append([]string{"deps", "--loops", "--json"}, args...)...) != 0 {
		ts.Fatalf("deps fails")
	}
	var listed struct {
		Loops []struct {
			Line            int
			Verdict, Reason string
			Parallel        bool
			Witness         struct{ Input json.RawMessage }
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &listed))
	verdicts, reasons := map[int]string{}, map[int]string{}
	for _, l := range slices.Backward(listed.Loops) {
		verdicts[l.Line], reasons[l.Line] = l.Verdict, l.Reason
		if l.Parallel != (l.Verdict == "parallel") {
			ts.Fatalf("line %d is %s, but parallel is %v", l.Line, l.Verdict, l.Parallel)
		}
		if l.Verdict == "serial" {
			ts.Check(os.WriteFile(ts.MkAbs("witness.json"), l.Witness.Input, 0o600))
			if runCommand(ts, "run", "--json", "--input=witness.json", args[0]) != 0 {
				ts.Fatalf("the witness of line %d does not run", l.Line)
			}
		}
	}
	for k, line := range strings.Split(ts.ReadFile(args[0]), "\n") {
		if _, wanted, ok := strings.Cut(line, "want: "); ok {
			if got := cmp.Or(verdicts[k+1], "none"); !slices.Contains(strings.Split(wanted, "|"), got) {
				ts.Fatalf("line %d is %s (%s), not %s", k+1, got, reasons[k+1], wanted)
			}
		}
	}
}
