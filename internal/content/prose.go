package content

// MapProse returns a copy of the texts in which rewrite has had all that a person reads.
// It is given no link and no key. A link stays whole, unless dropsLink says that it must go.
func (t Texts) MapProse(rewrite func(string) string, dropsLink func(string) bool) Texts {
	out := make(Texts, len(t))
	for tag, text := range t {
		text.Title, text.Body, text.SourceName = rewrite(text.Title), rewrite(text.Body), rewrite(text.SourceName)
		if dropsLink(text.URL) {
			text.URL = ""
		}
		out[tag] = text
	}
	return out
}
