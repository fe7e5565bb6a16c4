// Package skill finds, checks, searches and renders SKILL.md skills.
//
// The folders are the only state: every call sees them as they are now, and one
// broken skill never hides another. Only Render runs anything, and it runs a
// stranger's commands only while the skill's folder is as it was when trusted.
package skill
