# Loads XS modules from one folder alone, and prints where each module came from.
BEGIN { @INC = (shift) }
use strict;
use warnings;
use Digest::SHA 'sha256_hex';
use Encode 'encode';
use File::Find;
use List::Util 'sum';
use POSIX 'floor';

my @sizes;
find(sub { push @sizes, -s if -f }, $INC[0]);
print scalar(@sizes), ' files of ', floor(sum(@sizes) / @sizes), " bytes\n";
print sha256_hex(encode('shiftjis', "\N{HIRAGANA LETTER A}")), "\n";
print "$_\n" for sort(values %INC), @DynaLoader::dl_shared_objects;
