$ `../../support/owners.nu`

% Drop String { @ drop String t → v {} }  // error: E0316

@ main → v { ( st ) }
