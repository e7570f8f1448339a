(ns shop)
(require '[clojure.string :as str] '[clojure.set :as set] '[clojure.walk :as walk])
(defprotocol Priced (price [this]))
(defrecord Item [name cents count] Priced (price [_] (* cents count)))
(defmulti apply-event (fn [_ event] (:type event)))
(defmethod apply-event :add [state {:keys [user item]}]
  (update-in state [:carts user] (fnil conj []) item))
(defmethod apply-event :pay [state {:keys [user]}]
  (-> state
      (update-in [:paid user] (fnil + 0) (transduce (map price) + (get-in state [:carts user])))
      (update :carts dissoc user)))
(defmethod apply-event :view [state {:keys [item]}] (update state :seen conj (:name item)))
(defn events [words]
  (map-indexed (fn [i word] {:type (nth [:add :view :add :view :pay] (mod (* i i i) 5))
                             :user (mod (* i 31) 401)
                             :item (->Item word (mod (* i 17) 999) (inc (mod i 3)))})
               words))
(fn [words]
  (let [all (events words)
        state (reduce apply-event {:carts {} :paid (sorted-map) :seen #{}} all)
        top (->> words frequencies (sort-by (juxt (comp - val) key)) (take 50))
        by-user (into {} (for [[user mine] (group-by :user all)]
                           [user (into #{} (comp (map :item) (map :name)) mine)]))
        shared (for [[a b] (partition 2 1 (sort (keys by-user)))]
                 (count (set/intersection (by-user a) (by-user b))))]
    (hash [(walk/postwalk #(if (number? %) (inc %) %) (:paid state))
           (count (:seen state)) (vec shared)
           (str/join "," (map (comp str/upper-case first) top))
           (pr-str (take 100 (distinct words)))])))
