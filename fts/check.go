package fts

// Probe reads the root of both tables' postings, where damage shows at once.
func (s *Snapshot) Probe() error {
	if _, err := s.Narrow(""); err != nil {
		return err
	}
	var count int
	return s.tx.Get(&count, "SELECT count(*) FROM files_fts WHERE files_fts MATCH 'zzzzzz'")
}
