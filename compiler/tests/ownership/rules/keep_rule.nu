$ `../../support/owners.nu`

: | List { Nil Cons D List }

@ same D d → D { d }

@ same_or_new D d b fresh → D { ? fresh ( dd 2 ) d }

@ rewrap H h → H { @ H { . h t 9 } }

@ main → v {
    : ~ D x ( dd 1 )
    = x ( same x )
    = x ( same_or_new x F )
    ( say 0 )
    = x ( same_or_new x T )  // out: 0 | 1
    : ~ H h @ H { ( st ) 0 }
    = h ( rewrap h )
    = . h t ( name h )
    ( len . h t )  // out: 2
    : ~ List list Nil
    ~ n [i | 3 4] { = list @ List { Cons ( dd n ) list } }
}  // out: 4 | 3 | 2
