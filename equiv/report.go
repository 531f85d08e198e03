package equiv

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// Summary gives the verdict and its grounds in one line.
func (r *Result) Summary() string {
	switch {
	case r.Verdict == Different:
		return fmt.Sprintf("different: %s, on the input %s", r.Difference.Input.Func.Name, abbreviated(r.Difference.Input.String()))
	case r.Verdict == Unknown:
		return "unknown: " + r.Reason
	case r.Verdict == Tested:
		return fmt.Sprintf("tested: no difference in %s, which reached %d of %s",
			words.Count(r.Runs, "run"), r.Reached, words.Count(r.Changed, "changed node"))
	case len(r.Funcs) == 0:
		return "proved: the programs have the same graphs"
	}
	return "proved: the new program is correct for all inputs" + r.commonMethod()
}

// commonMethod says how the changed functions were proved, if that is the same for all.
func (r *Result) commonMethod() string {
	var methods []string
	for _, f := range r.Funcs {
		if f.Changed > 0 {
			methods = append(methods, f.Method)
		}
	}
	if methods = slices.Compact(methods); len(methods) == 1 && methods[0] != "" {
		return ", " + methods[0]
	}
	return ""
}

// Lines gives the summary, and under it the difference or what is known of each function.
func (r *Result) Lines() []string {
	var details []string
	if r.Verdict == Different {
		details = r.Difference.Lines()
	} else {
		if d := r.Doubtful; d != nil {
			details = append([]string{"on the input " + abbreviated(d.Input.String())}, d.Lines()...)
		}
		for _, f := range r.Funcs {
			details = append(details, f.lines(r.Doubtful == nil)...)
		}
	}
	lines := []string{r.Summary()}
	for _, line := range details {
		lines = append(lines, "  "+line)
	}
	return lines
}

func (l Link) String() string {
	text, facts := nodeName(l.Nodes[Old])+" ~ "+nodeName(l.Nodes[New]), strings.Join(l.Facts, ", ")
	switch {
	case facts == "":
		return text
	case l.Reordered:
		return text + " when " + facts
	}
	return text + ": " + facts
}

func nodeName(n *ir.Node) string {
	if n.Kind == ir.Entry || n.Kind == ir.Exit {
		return n.Name()
	}
	return "line " + strconv.Itoa(int(n.Line))
}

func (f *FuncResult) lines(withCoverage bool) (lines []string) {
	name := f.Funcs[Old].Name
	if len(f.Relation) > 0 {
		lines = append(lines, name+":")
		for _, link := range f.Relation {
			lines = append(lines, "  "+link.String())
		}
	}
	if f.Verdict == Proved {
		return lines
	}
	if f.Unproved != "" {
		lines = append(lines, name+": not proved: "+f.Unproved)
	}
	for side, missed := range f.Missed {
		if withCoverage && len(missed) > 0 {
			lines = append(lines, fmt.Sprintf("%s: no run reached %s of %s", name, lineList(missed), symbolic.SideNames[side]))
		}
	}
	return lines
}

func lineList(nodes []*ir.Node) string {
	const most = 12
	var words []string
	for _, n := range nodes {
		words = append(words, strconv.Itoa(int(n.Line)))
	}
	words = slices.Compact(words)
	switch {
	case len(words) == 1:
		return "line " + words[0]
	case len(words) > most:
		words = append(words[:most], "…")
	}
	return "lines " + strings.Join(words, ", ")
}

// MarshalJSON writes the object that `equiv --json` prints.
func (r *Result) MarshalJSON() ([]byte, error) {
	type link struct {
		Old       string   `json:"a"`
		New       string   `json:"b"`
		Facts     []string `json:"facts"`
		Reordered bool     `json:"reordered"`
	}
	type function struct {
		Name     string  `json:"name"`
		Verdict  Verdict `json:"verdict"`
		Relation []link  `json:"relation,omitempty"`
		Method   string  `json:"method,omitempty"`
		Unproved string  `json:"unproved,omitempty"`
		Coverage
	}
	object := struct {
		Verdict    Verdict       `json:"verdict"`
		Input      *interp.Input `json:"input,omitempty"`
		Difference []string      `json:"difference,omitempty"`
		Reason     string        `json:"reason,omitempty"`
		Coverage
		Funcs []function `json:"functions"`
	}{Verdict: r.Verdict, Reason: r.Reason, Coverage: r.Coverage, Funcs: []function{}}
	if d := r.Difference; d != nil {
		object.Input, object.Difference = d.Input, d.Lines()
	}
	for _, f := range r.Funcs {
		var links []link
		for _, l := range f.Relation {
			links = append(links, link{l.Nodes[Old].Name(), l.Nodes[New].Name(), append([]string{}, l.Facts...), l.Reordered})
		}
		object.Funcs = append(object.Funcs, function{f.Funcs[Old].Name, f.Verdict, links, f.Method, f.Unproved, f.Coverage})
	}
	return json.Marshal(object)
}
