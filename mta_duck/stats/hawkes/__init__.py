"""A marked Hawkes process in which visits trigger later visits.

A mark is a channel class and whether the visit converts.

    rate_m(t) = sum_k activity[k, m] z_k(t) + entry_mix[m] sum_w burst[w] n_w(t)
                + sum_c mix[c, m] sum_w kernel[c, w] x_cw(t)

x_cw counts the user's touches of class c since their last order that are at most WINDOW_DAYS[w] old, and n_w is its sum
over classes. z is the user's own activity. Only the last term earns credit.
"""
