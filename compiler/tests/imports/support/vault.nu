pub @ open_vault → i { + ( combination ) SALT }

@ combination → i { 1200 }

: i SALT 34
: Lock { i pins }
: | State { Shut Ajar }
pub : | Door { Front Back }

% Weigh i { @ weigh i n → i { * n 2 } }
