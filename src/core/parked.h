// Another process can tell that a run is in use from the files that its writer holds open. But only
// so many hold a descriptor at a time. The others are *parked*, and are named in one file that
// stays open in their place: a line "+name" when one is parked, and "-name" when it is closed.
#ifndef TFE_PARKED_H
#define TFE_PARKED_H

// Where to make that file, `parked-runs.<process id>`, once it is needed. NULL ends its use.
void tfe_parked_set_directory(const char *directory);

// The list is a courtesy, so these do not fail.
void tfe_parked_add(const char *name);
void tfe_parked_remove(const char *name);

#endif
