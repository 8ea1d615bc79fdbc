$ `../../support/owners.nu`

@ renew inout String t → v { = t ( st ) }

@ borrowing ( Vec String ) xs → v { : ~ t ( vec_at [String] xs 0 ) ( renew t ) }  // error: E0411

@ shallow_copy H h → v { = . h t ( st ) }  // error: E0411

@ text inout s t → v { = t `other` }  // error: E0411

@ foreach_element ( Vec H ) xs → v { ~ h xs { = . h t ( st ) } }  // error: E0411
