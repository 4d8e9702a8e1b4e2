"""What the tests of disk images and crashes share."""
