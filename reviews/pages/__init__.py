"""What a reviewer's link shows and takes. Its text comes in the types of `reviews.reviewing.blind`."""
