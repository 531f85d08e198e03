package c

import "transcheck/lang"

// Convert refuses to write C as C, since the graphs have neither its comments nor its macros, typedefs and qualifiers.
func (f *file) Convert(to *lang.Language) ([]byte, error) {
	if to.Name == "c" {
		return nil, f.Of.Source.Errorf(1, "C cannot be formatted, since its comments, macros and type names would be lost")
	}
	return f.Graphs.Convert(to)
}
