models:
  - name: mta_hawkes_visits
    description: >-
      One row per touch that precedes one of its user's orders, or whose user is in the fit's sample. The sampled touches
      have a user_number. A journey's last touch has its id, path length and amounts.
  - name: mta_hawkes_histories
    description: One row per sampled touch, channel and age bin, with the count of such touches in its recent history.
  - name: mta_channel_profiles
    description: >-
      One row per channel, with its spend and the counts that show whether it follows intent, is seen only on buyers or is
      new. For events they are estimated from the Hawkes sample.
  - name: mta_hawkes_fit
    description: >-
      One row per result of the Hawkes fit, in the layout of mta_fits, and one per touch of a converting journey that has
      several touches, with its weights.
    config:
      # YAML cannot call has_hawkes().
      enabled: >-
        {{ (not var('mta_paths', none) and (
          not var('mta_methods', none) or 'hawkes' in var('mta_methods') or 'consensus' in var('mta_methods')
          or not not var('mta_experiments', project_name == 'mta_duck' and not var('mta_events', var('mta_paths', none)))
        )) | as_bool }}
