-- How near did each method come to the lift tests, before any calibration to them?
select
    method,
    count(*) as test_count,
    count(*) filter (where credited_before_tests between measured_low and measured_high) as tests_within_interval,
    avg(abs(credited_before_tests - measured) / standard_error) as mean_error  -- in standard errors of the test
from mta_experiment_results
group by method
order by mean_error, method
