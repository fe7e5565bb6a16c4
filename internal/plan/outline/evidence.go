package outline

// newPhase reads the phase that a heading or list item opens. A status line
// wins over a marker in the title, and that over checkboxes.
func (o *Outline) newPhase(first, end int) Phase {
	head := o.lines[first]
	phase := Phase{Title: head.text, Line: first + 1, first: first, end: end}
	if head.level == 0 {
		phase.Title = head.content()
	}
	lead, hasLead := leadingMarker(head, phase.Title)
	if hasLead {
		phase.Title = skip(head.text[lead.end-head.start:], "]］】")
	}
	if number, _, ok := phaseNumber(phase.Title); ok {
		phase.Number = number
	}
	phase.Title = unescape(phase.Title)

	stated, parts := o.evidence(o.lines[first+1 : end])
	if len(stated) == 0 && (!hasLead || lead.checkbox) {
		if inline, ok := head.inlineMarker(); ok && inline.start != lead.start {
			stated = []mark{inline}
		}
	}
	if hasLead {
		stated = append(stated, lead)
	}
	phase.marks = stated
	if len(stated) == 0 {
		phase.Status = infer(parts)
		phase.Inferred = phase.Status != Unknown
		return phase
	}
	phase.Status = stated[0].status
	if stated[0].checkbox && phase.Status == Pending && parts.Complete > 0 {
		phase.Status, phase.Inferred = InProgress, true
	}
	return phase
}

// evidence returns a phase's own status line, and counts its checkboxes and parts.
// A status line under a subheading is the phase's only if no other subheading has one.
func (o *Outline) evidence(body []line) (stated []mark, parts Counts) {
	var (
		below, inPart, settled bool
		lent                   []mark // The first status line of each subheading that is no numbered part.
		before                 Counts // The parts above the latest subheading.
	)
	for _, l := range body {
		if l.level > 0 {
			below, settled, before = true, false, parts
			if _, _, inPart = phaseNumber(l.text); inPart {
				if m, ok := l.inlineMarker(); ok {
					parts.add(m.status)
				}
			}
		}
		if l.box != noBox {
			if !settled {
				parts.add(l.box.status())
			}
			continue
		}
		switch m, isStatus := l.statusLine(); {
		case !isStatus:
		case below:
			if !settled {
				parts, settled = before, true // It wins over the subheading's checkboxes.
				if !inPart {
					lent = append(lent, m)
				}
			}
			parts.add(m.status)
		case stated == nil:
			stated = []mark{m}
		}
	}
	if stated == nil && len(lent) == 1 {
		stated = lent
	}
	return stated, parts
}

func infer(parts Counts) Status {
	switch {
	case parts.Done():
		return Complete
	case parts.Complete+parts.InProgress > 0:
		return InProgress
	case parts.Pending > 0:
		return Pending
	}
	return Unknown
}
