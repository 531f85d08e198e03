package transcheck

import (
	"io"

	"transcheck/internal/jsonout"
	"transcheck/trans"
)

// Matches are encoded by hand, since reflection and a map for each one's bindings would take far longer than finding
// them did.

// WriteCheckJSON writes the nodes where a formula holds:
//
//	{"count": 1, "matches": [{"func": "main", "node": "7", "bindings": {"x": "a"}}]}
func WriteCheckJSON(w io.Writer, result *trans.Result) error {
	object := jsonout.NewObject(w)
	object.Field("count", result.Count)
	writeMatches(object, "matches", result.Matches)
	return object.End()
}

// WriteMatchJSON writes where rules hold, and why they do not elsewhere:
//
//	{"count": 1, "matches": [{"rule", "func", "node", "bindings"}],
//	 "rejected": [{"rule", "func", "node", "bindings", "reason", "path"}],
//	 "refused": how many there are, explained or not,
//	 "sought": [{"rule", "reason"}] for the rules whose first action fits no node}
func WriteMatchJSON(w io.Writer, result *trans.Result) error {
	object := jsonout.NewObject(w)
	object.Field("count", result.Count)
	writeMatches(object, "matches", result.Matches)
	writeRefusals(object, result)
	return object.End()
}

// A Field is a further field of a JSON object.
type Field struct {
	Name  string
	Value any
}

// WriteJSON writes the caller's fields, such as the program's text or a diff, and then:
//
//	"rewrites": [{"rule", "func", "node", "bindings"}],
//	"rejected", "refused" and "sought", as in WriteMatchJSON,
//	"left_out": [{"rule", "func", "node", "bindings", "reason"}],
//	"declined": the count of rewrites that would only make the text harder to read, if any,
//	"verification": the verdict, if any, "rests_on": [{"rule", "backing"}], if any,
//	"unbacked": the verdict on a rule, if any, "unwritable": the reason, if any
func (o *Outcome) WriteJSON(w io.Writer, first ...Field) error {
	object := jsonout.NewObject(w)
	for _, field := range first {
		object.Field(field.Name, field.Value)
	}
	writeMatches(object, "rewrites", o.Rewrites)
	writeRefusals(object, o.Result)
	object.List("left_out")
	for i := range o.LeftOut {
		left := &o.LeftOut[i]
		object.EncodedItem(append(appendAfter(appendOpenMatch(nil, &left.Match), `,"reason":`, left.Reason.Error()), '}'))
	}
	if o.Declined > 0 {
		object.Field("declined", o.Declined)
	}
	if o.Verdict != nil {
		object.Field("verification", o.Verdict)
	}
	if o.Backed != nil {
		object.Field("rests_on", o.Backed)
	}
	if o.Unbacked != nil {
		object.Field("unbacked", o.Unbacked)
	}
	if o.Unwritable != nil {
		object.Field("unwritable", o.Unwritable.Error())
	}
	return object.End()
}

func writeMatches(object *jsonout.Object, name string, matches []trans.Match) {
	object.List(name)
	var item []byte
	for i := range matches {
		item = append(appendOpenMatch(item[:0], &matches[i]), '}')
		object.EncodedItem(item)
	}
}

func writeRefusals(object *jsonout.Object, result *trans.Result) {
	object.List("rejected")
	var item []byte
	for i := range result.Refusals {
		r := &result.Refusals[i]
		item = appendAfter(appendOpenMatch(item[:0], &r.Match), `,"reason":`, r.Reason())
		separator := `,"path":[`
		for _, n := range r.Path {
			item = appendAfter(item, separator, n.Name())
			separator = ","
		}
		if len(r.Path) > 0 {
			item = append(item, ']')
		}
		object.EncodedItem(append(item, '}'))
	}
	object.Field("refused", result.Refused)
	object.List("sought")
	for _, sought := range result.Sought {
		item = appendAfter(item[:0], `{"rule":`, sought.Rule)
		item = appendAfter(item, `,"reason":`, sought.String())
		object.EncodedItem(append(item, '}'))
	}
}

// appendOpenMatch appends a match as an object that lacks its closing brace.
func appendOpenMatch(b []byte, m *trans.Match) []byte {
	b = append(b, '{')
	if m.Rule != "" {
		b = append(appendAfter(b, `"rule":`, m.Rule), ',')
	}
	b = appendAfter(b, `"func":`, m.Func.Name)
	b = appendAfter(b, `,"node":`, m.Node.Name())
	b = append(b, `,"bindings":{`...)
	separator := ""
	for name, text := range m.All() {
		b = appendAfter(appendAfter(b, separator, name), ":", text)
		separator = ","
	}
	return append(b, '}')
}

// appendAfter appends some JSON as it is, and then a text as a string.
func appendAfter(b []byte, json, text string) []byte {
	return jsonout.AppendString(append(b, json...), text)
}
