package driver

import (
	"context"
	"errors"

	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang/bril"
	"transcheck/trans"
)

func init() {
	register(brilLanguage("bril", ".bril", bril.ParseText, (*bril.Program).Text))
	register(brilLanguage("bril-json", ".json", bril.ParseJSON, (*bril.Program).JSON))
}

type (
	brilReader func(*ir.Source) (*bril.Program, error)
	brilWriter func(*bril.Program) ([]byte, error)
)

func brilLanguage(name, extension string, read brilReader, write brilWriter) *Language {
	return &Language{
		Name: name, Extensions: []string{extension}, writeBril: write,
		Read: func(source *ir.Source, _ LoadOptions) (*Unit, error) { return brilUnit(source, read, write) },
		Format: func(p *ir.Program) ([]byte, error) {
			translated, err := bril.Translate(p)
			if err != nil {
				return nil, err
			}
			return write(translated)
		},
	}
}

func brilUnit(source *ir.Source, read brilReader, write brilWriter) (*Unit, error) {
	written, err := read(source)
	if err != nil {
		return nil, err
	}
	unit := &Unit{Program: written.Lower(), Bril: written}
	unit.Rewrite = func(p *ir.Program, _ []trans.Match) ([]byte, error) {
		emitted, err := written.Emit(p)
		if err != nil {
			return nil, err
		}
		return write(emitted)
	}
	unit.confirm = func(ctx context.Context, text []byte, seed uint64) error {
		emitted, err := read(&ir.Source{Name: source.Name, Text: text})
		if err != nil {
			return err
		}
		return written.Confirm(ctx, unit.Program, emitted, seed)
	}
	return unit, nil
}

// HoldToLanguage corrects the verdict on the graphs of two Bril programs by Bril's rules, which are stricter.
func HoldToLanguage(ctx context.Context, old, version *Unit, result *equiv.Result, seed uint64) error {
	if old.Bril == nil || version.Bril == nil || result.Verdict == equiv.Different {
		return nil
	}
	err := old.Bril.Confirm(ctx, old.Program, version.Bril, seed)
	if found, ok := errors.AsType[*bril.Mismatch](err); ok {
		result.Verdict, result.Funcs, result.Difference = equiv.Different, nil, &equiv.Difference{
			Input: found.Input, Kind: equiv.Faults, Cause: found.Cause, Runs: [2]*interp.Result{{}, {Status: interp.Fault}},
		}
		return nil
	}
	limitBrilProof(ctx, result)
	return err
}

// limitBrilProof takes back the proof of each function that might break a rule of Bril's.
func limitBrilProof(ctx context.Context, result *equiv.Result) {
	for _, f := range result.Funcs {
		for _, version := range f.Funcs {
			if f.Verdict != equiv.Proved {
				break
			}
			if open := bril.BeyondGraphs(ctx, version); open != "" {
				f.Verdict, f.Relation, f.Unproved = equiv.Tested, nil, open+", as Bril demands"
				if f.Runs == 0 {
					f.Verdict, f.Reason = equiv.Unknown, "no run ended well, and it is not proved "+f.Unproved
				}
				if f.Verdict < result.Verdict {
					result.Verdict, result.Reason = f.Verdict, f.Reason
				}
			}
		}
	}
}
