package prove

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/prove/proof"
)

// Summary gives the grounds of the verdict in a few words.
func (r *Result) Summary() string {
	switch {
	case r.Verdict == Proved && r.Proof.Method != "":
		return r.Proof.Method
	case r.Verdict == Proved && r.Proof.Witness != "":
		return "by the witness `" + r.Proof.Witness + "`"
	case r.Verdict == Proved:
		return "on every program"
	case r.Test == nil:
		return "the witness of this analysis is not proved"
	case r.Verdict == Refuted:
		return "it breaks this program" + r.howApplied()
	case r.Verdict == Tested:
		return fmt.Sprintf("no difference in %s on %s", words.Count(r.Test.Checked, "firing"), words.Count(r.Test.Programs, "program"))
	case r.Test.Fired > 0:
		return fmt.Sprintf("no valid run reached any of its %s", words.Count(r.Test.Fired, "firing"))
	}
	return "it never fired on " + words.Count(r.Test.Programs, "program")
}

func (r *Result) howApplied() string {
	c, text := r.Test.Counterexample, ""
	if c.AtOnce {
		text = " under `all`"
	}
	for _, name := range slices.Sorted(maps.Keys(c.Set)) {
		text += " with " + r.setPrefix + name + "=" + c.Set[name]
	}
	return text
}

// Notes says what a proof trusts, or why there is none.
func (r *Result) Notes() []string {
	var notes []string
	switch {
	case r.Verdict == Refuted || r.Proof == nil:
	case r.Proof.Err != nil:
		notes = append(notes, "no proof: "+r.Proof.Err.Error())
	case r.Verdict != Proved:
		notes = append(notes, "its condition cannot hold at any node that a run reaches")
	case r.Proof.Trusts != nil:
		notes = append(notes, "the proof trusts `"+strings.Join(r.Proof.Trusts, "` and `")+"`")
	}
	if r.Repair != "" {
		notes = append(notes, "`witness "+r.Repair+"` proves it")
	}
	if r.Verdict != Refuted && r.Test != nil && r.Test.Trouble != nil {
		notes = append(notes, "on some programs it is an error: "+r.Test.Trouble.Error())
	}
	return notes
}

// Details gives what follows the verdict and its summary: the argument of a proof and the notes, or the counterexample.
func (r *Result) Details() []string {
	if r.Verdict == Proved {
		return slices.Concat(r.Proof.Argument, r.Notes())
	}
	if r.Verdict != Refuted {
		return r.Notes()
	}
	c := r.Test.Counterexample
	indented := func(prog *ir.Program) (lines []string) {
		for line := range strings.Lines(string(text.Format(prog))) {
			lines = append(lines, strings.TrimRight("  "+line, " \n"))
		}
		return lines
	}
	return slices.Concat([]string{"before:"}, indented(c.Before), []string{"after:"}, indented(c.After),
		c.InputLines(), c.Difference.Lines())
}

// Lines gives the whole result, for a person to read.
func (r *Result) Lines() []string {
	lines := []string{r.Name + ": " + r.Verdict.String() + ", " + r.Summary()}
	for _, line := range r.Details() {
		lines = append(lines, strings.TrimRight("  "+line, " "))
	}
	return lines
}

// MarshalJSON writes an item of what `prove --json` prints.
func (r *Result) MarshalJSON() ([]byte, error) {
	item := struct {
		Name        string            `json:"name"`
		Verdict     string            `json:"verdict"`
		Summary     string            `json:"summary"`
		Notes       []string          `json:"notes,omitempty"`
		Witness     string            `json:"witness,omitempty"`
		Argument    []string          `json:"argument,omitempty"`
		Obligations int               `json:"obligations,omitempty"`
		Failed      proof.Name        `json:"failed,omitempty"`
		Programs    int               `json:"programs,omitempty"`
		Firings     int               `json:"firings,omitempty"`
		Before      string            `json:"before,omitempty"`
		After       string            `json:"after,omitempty"`
		Input       *interp.Input     `json:"input,omitempty"`
		Set         map[string]string `json:"set,omitempty"`
	}{Name: r.Name, Verdict: r.Verdict.String(), Summary: r.Summary(), Notes: r.Notes()}
	if r.Test != nil {
		item.Programs, item.Firings = r.Test.Programs, r.Test.Checked
	}
	switch {
	case r.Verdict == Refuted:
		c := r.Test.Counterexample
		item.Before, item.After = string(text.Format(c.Before)), string(text.Format(c.After))
		item.Input, item.Set = c.Difference.Input, c.Set
	case r.Verdict == Proved:
		item.Witness, item.Obligations = r.Proof.Witness, len(r.Proof.Obligations)
		item.Argument = r.Proof.Argument
	case r.Proof.Failure() != nil:
		item.Failed = r.Proof.Failure().Name
	}
	return json.Marshal(item)
}

// MarshalJSON writes the object that `prove --json` prints.
func (r *Report) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string][]*Result{
		"rules": append([]*Result{}, r.Rules...), "analyses": append([]*Result{}, r.Analyses...),
	})
}

// Scripts returns each obligation as a file of SMT-LIB 2, by a name for it. A solver must answer unsat to all of them.
func (r *Report) Scripts() map[string][]byte {
	scripts := map[string][]byte{}
	for _, result := range slices.Concat(r.Analyses, r.Rules) {
		if result.Proof == nil {
			continue
		}
		for _, o := range result.Proof.Obligations {
			name := fmt.Sprintf("%03d-%s-%s.smt2", len(scripts)+1, result.Name, o.Name)
			comment := fmt.Sprintf("%s: the obligation `%s` holds if this is unsat.\n%s", result.Name, o.Name, o.About)
			scripts[name] = o.Query.Script(comment)
		}
	}
	return scripts
}
